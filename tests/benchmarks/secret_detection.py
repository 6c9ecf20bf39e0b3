"""Lists the files of a corpus in which secrets are detected, so that false alarms can be counted.

python -m tests.benchmarks.secret_detection DIRECTORY...
"""

import sys
import time
from pathlib import Path

from desktop_app.errors import LeafmarkError
from desktop_app.readers import read_file
from desktop_app.text.passages import split_passages
from desktop_app.text.secret_detection import find_secrets


def list_detections(directory):
    file_count = character_count = seconds = 0
    for path in sorted(path for path in directory.rglob("*") if path.is_file()):
        try:
            parts = read_file(str(path))
        except LeafmarkError:
            continue
        file_count += 1
        for part in parts:
            passages = split_passages(part)
            start_time = time.process_time()
            secrets = find_secrets(Path(part.member or path).name, passages)
            seconds += time.process_time() - start_time
            character_count += len(part.text)
            if secrets:
                values = [part.text[start:end][:40] for start, end in secrets.spans[:4]]
                print(path, secrets.kind, "left out" if secrets.is_whole_document else "masked", values)
    print(f"{directory}: {file_count} files, {character_count:,} characters, {seconds:.1f} CPU seconds")


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        list_detections(Path(argument))
