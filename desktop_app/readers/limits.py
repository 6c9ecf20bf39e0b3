"""Size and time limits of the readers. docs/formats.md states the same values."""

MB = 1 << 20

MAX_FILE_BYTES = 512 * MB  # of a file that is read whole
MAX_CONTAINER_BYTES = 8192 * MB  # of an archive or mailbox, which is read a member at a time
MAX_TEXT_BYTES = 200 * MB  # of a text file
MAX_CHARACTERS = 200_000_000  # extracted from one file, with its members
MAX_PAGES = 20_000
MAX_OCR_PAGES = 2_000  # from one file, with its members
MAX_PIXELS = 250_000_000
MAX_NESTING_DEPTH = 5  # of archives and mail
MAX_MEMBERS = 100_000
MAX_EXPANDED_BYTES = 8192 * MB  # unpacked from one file
MAX_EXPANSION_RATIO = 200  # uncompressed size / file size
MIN_EXPANSION_LIMIT_BYTES = 256 * MB  # the ratio applies only above this size
MAX_TIMESTAMP = 3e10  # seconds since the epoch; a later date is invalid

MAX_WORKER_BYTES = 3072 * MB
BASE_TIMEOUT_SECONDS = 60.0  # for one file, or for each of its pages and members
TIMEOUT_SECONDS_PER_MB = 2.0  # added to the base timeout
MAX_TIMEOUT_SECONDS = 600.0
RENDER_TIMEOUT_SECONDS = 20.0  # for a page of the preview
