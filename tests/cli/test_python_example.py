import re
import subprocess
import sys
from pathlib import Path


def test_python_example_in_manual_runs(tmp_path, model_store):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    example = re.search(r"(?s)```python\n(.*?)```", manual)[1]
    assert len(example.splitlines()) <= 10
    (tmp_path / "example.py").write_text(example, "utf-8")
    (tmp_path / "notes").mkdir()
    lease = tmp_path / "notes" / "lease.md"
    lease.write_text("The deposit is returned within fifteen days of moving out.")
    stdout = subprocess.check_output([sys.executable, "example.py"], cwd=tmp_path, text=True)
    assert stdout.count(str(lease)) == 2 and "moving out. [1]" in stdout.replace(".[", ". [")
