"""The app's pages, and those that the sidebar links to."""

CHAT = "pages/chat.py"
SOURCES = "pages/sources.py"
SOURCE = "pages/source.py"
MEMORY = "pages/memory.py"
SETTINGS = "pages/settings.py"
NOTEBOOKS = "pages/notebooks.py"
IMPORT = "pages/import_chats.py"

TITLES = {
    CHAT: "Chat",
    SOURCES: "Sources",
    SOURCE: "Source",
    MEMORY: "Memory",
    SETTINGS: "Settings",
    NOTEBOOKS: "Notebooks",
    IMPORT: "Import chats",
}

SIDEBAR_ICONS = {CHAT: "forum", SOURCES: "library_books", MEMORY: "bookmark", SETTINGS: "settings"}
