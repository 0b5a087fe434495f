"""What a data folder keeps in files, and a database server in tables. These stay empty in an embedded catalog."""

from sqlalchemy import Column, Integer, LargeBinary, Table, Text

from notebook_core.storage.schema.base import metadata

# In parts, so that neither the server nor the driver holds a whole book in one message.
original_parts = Table(
    "original_parts",
    metadata,
    Column("content_hash", Text, primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)

secrets = Table(
    "secrets",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
