"""Each format's speed and memory, at an ordinary size and at ten times that.

    python -m tests.benchmarks.formats [FORMAT...]

Every file is made here, then read and cut into passages in a fresh process that has already read a tiny file
of that format, so imports and models do not count. Time is CPU time; memory is the rise of the peak.
"""

import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tests.readers import file_builders

WORDS = "the tenant pays rent and a deposit within fifteen days after notice of any change to this lease"
CHINESE = "承租人 应当 支付 租金 押金 于 退租 后 十五日 内 退还 合同 双方 约定"


def generate_sentences(count):
    rng = random.Random(0)
    return [
        " ".join(rng.choices(WORDS.split(), k=14)) + f" {n}."
        if n % 2
        else "".join(rng.choices(CHINESE.split(), k=16)) + "。"
        for n in range(count)
    ]


def generate_groups(count, size):
    lines = generate_sentences(count * size)
    return [lines[index : index + size] for index in range(0, len(lines), size)]


def generate_table(count):
    rows = [
        [f"A-{n}", text[:20], f"{n * 7}", "2024-03-05"] for n, text in enumerate(generate_sentences(count))
    ]
    return [["Order", "Note", "Amount", "Due"], *rows]


def generate_elements(tag, count):
    return "".join(f"<{tag}>{line}</{tag}>" for line in generate_sentences(count))


def build_email(lines):
    return file_builders.build_mail("Lease", "\n".join(lines)).as_bytes()


def build_rtf(count):
    lines = (
        "".join(c if c.isascii() else f"\\u{ord(c)}?" for c in line) for line in generate_sentences(count)
    )
    return "{\\rtf1\\ansi " + "\\par ".join(lines) + "}"


def build_scanned_pdf(pages):
    lines = [line[:44] for line in generate_sentences(28) if line.isascii()]
    return file_builders.build_pdf([[file_builders.build_text_image(lines, (850, 1100))]] * pages)


def build_photo(_):
    noise = file_builders.Image.frombytes("RGB", (16, 12), random.Random(0).randbytes(16 * 12 * 3))
    return file_builders.encode_image(
        noise.resize((4000, 3000), file_builders.Image.Resampling.BICUBIC), "JPEG"
    )


# File name suffix: (ordinary size, unit, function from a size to the file's content).
CASES = {
    "txt": (5000, "lines", lambda n: "\n".join(generate_sentences(n))),
    "md": (
        500,
        "sections",
        lambda n: "".join("## Part\n\n" + "\n\n".join(group) + "\n\n" for group in generate_groups(n, 10)),
    ),
    "json": (5000, "values", lambda n: json.dumps(generate_sentences(n), indent=1)),
    "ipynb": (
        500,
        "cells",
        lambda n: json.dumps({"cells": [{"source": group} for group in generate_groups(n, 10)]}),
    ),
    "html": (2000, "paragraphs", lambda n: generate_elements("p", n)),
    "pdf": (
        30,
        "pages",
        lambda n: file_builders.build_pdf(
            [[(50, 740 - 15 * r, line) for r, line in enumerate(group)] for group in generate_groups(n, 45)]
        ),
    ),
    "docx": (
        2000,
        "paragraphs",
        lambda n: file_builders.build_docx(
            "".join(map(file_builders.build_word_paragraph, generate_sentences(n)))
        ),
    ),
    "doc": (2000, "paragraphs", lambda n: file_builders.build_doc(generate_sentences(n))),
    "odt": (
        2000,
        "paragraphs",
        lambda n: file_builders.build_opendocument("text", generate_elements("text:p", n)),
    ),
    "rtf": (2000, "paragraphs", build_rtf),
    "epub": (20, "chapters", lambda n: file_builders.build_epub("Book", [generate_elements("p", 200)] * n)),
    "ofd": (
        30,
        "pages",
        lambda n: file_builders.build_ofd(
            [[(9, 6 * r, s) for r, s in enumerate(group)] for group in generate_groups(n, 45)]
        ),
    ),
    "pptx": (
        50,
        "slides",
        lambda n: file_builders.build_pptx(
            [("".join(map(file_builders.build_shape, group)),) for group in generate_groups(n, 8)]
        ),
    ),
    "csv": (5000, "rows", lambda n: "\n".join(map(",".join, generate_table(n)))),
    "xlsx": (5000, "rows", lambda n: file_builders.build_xlsx({"Orders": generate_table(n)})),
    "xls": (3000, "rows", lambda n: file_builders.build_xls("Orders", generate_table(n))),
    "ods": (
        5000,
        "rows",
        lambda n: file_builders.build_opendocument(
            "spreadsheet", file_builders.build_opendocument_table("Orders", generate_table(n))
        ),
    ),
    "eml": (2000, "lines", lambda n: build_email(generate_sentences(n))),
    "msg": (
        2000,
        "lines",
        lambda n: file_builders.build_ole_file(
            file_builders.build_outlook_item({0x1000: "\n".join(generate_sentences(n))})
        ),
    ),
    "mbox": (
        200,
        "mails",
        lambda n: b"".join(b"From a 0:00\n" + build_email(group) for group in generate_groups(n, 20)),
    ),
    "zip": (
        200,
        "members",
        lambda n: file_builders.build_zip(
            {f"{index}.txt": "\n".join(group) for index, group in enumerate(generate_groups(n, 20))}
        ),
    ),
    "scan.pdf": (1, "page", build_scanned_pdf),
    "photos.zip": (
        1,
        "photo",
        lambda n: file_builders.build_zip(dict.fromkeys(map("{}.jpg".format, range(n)), build_photo(0))),
    ),
}


def measure_file(warm_up_path, path):
    from desktop_app.readers import read_file
    from desktop_app.text.passages import split_passages

    [split_passages(part) for part in read_file(warm_up_path, True)]
    process, done = psutil.Process(), threading.Event()
    rss_samples = [process.memory_info().rss]

    def sample_memory():
        while not done.wait(0.005):
            rss_samples.append(process.memory_info().rss)

    threading.Thread(target=sample_memory, daemon=True).start()
    start = time.thread_time()
    parts = read_file(path, True)
    passages = [split_passages(part) for part in parts]
    seconds = time.thread_time() - start
    done.set()
    assert not any(part.problem for part in parts) and any(passages) != path.endswith("photos.zip")
    print(json.dumps([seconds, max(*rss_samples, process.memory_info().rss) - rss_samples[0]]))


def main(names):
    print("| Format | Ordinary size | File, MB | ms | Memory, MB | ×10: ms | ×10: memory, MB | Time ratio |")
    print("|---|---|---:|---:|---:|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as directory:
        for name in names or CASES:
            count, unit, build_content = CASES[name]
            paths = [Path(directory, f"{label}.{name}") for label in ("tiny", "ordinary", "large")]
            for path, size in zip(paths, (1, count, 10 * count), strict=True):
                content = build_content(size)
                path.write_bytes(content.encode() if isinstance(content, str) else content)
            command = [sys.executable, "-m", __spec__.name, "--measure", paths[0]]
            (small_seconds, small_memory), (large_seconds, large_memory) = (
                json.loads(subprocess.check_output([*command, path])) for path in paths[1:]
            )
            print(
                f"| {name} | {count:,} {unit} | {paths[1].stat().st_size / 1e6:.2f} "
                f"| {small_seconds * 1e3:,.0f} "
                f"| {small_memory / 1e6:.0f} | {large_seconds * 1e3:,.0f} "
                f"| {large_memory / 1e6:.0f} | {large_seconds / small_seconds:.1f} |",
                flush=True,
            )


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure_file(*sys.argv[2:])
    else:
        main(sys.argv[1:])
