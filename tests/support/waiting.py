import time


def eventually(condition, seconds=60):
    """The first true value of `condition`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{condition.__code__.co_filename}:{condition.__code__.co_firstlineno}"
        time.sleep(0.02)
    return value
