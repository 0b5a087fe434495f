"""Routes for the literature review."""

from fastapi import APIRouter

router = APIRouter()
