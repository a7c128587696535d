import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from .harness import keep_answers_on, medqa, records

CHECKOUT = Path(__file__).parents[1]


def test_a_wheel_holds_everything_and_works_outside_the_checkout(tmp_path, monkeypatch):
    source = shutil.copytree(
        CHECKOUT,
        tmp_path / "source",
        ignore=shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__"),
    )
    build = [sys.executable, "-m", "uv", "build", "--wheel", "--out-dir", tmp_path]
    subprocess.run(build, cwd=source, check=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
        archive.extractall(tmp_path / "site")
    assert {name.split("/")[0] for name in names if "dist-info" not in name} == {"rasa_medqa"}
    assert {p.relative_to(source).as_posix() for p in (source / "rasa_medqa").rglob("*.*")} <= names
    assert {
        "rasa_medqa/actions/answer_question.py",
        "rasa_medqa/components/synonym_linker.py",
    } <= names
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), os.pathsep)
    starter = subprocess.check_output(
        [sys.executable, "-c", "from rasa_medqa.project.template import STARTER; print(STARTER)"],
        cwd=tmp_path,
        text=True,
    )
    assert Path(starter.strip()) == tmp_path / "site/rasa_medqa/template"
    medqa(tmp_path, "init", "bot")
    keep_answers_on(tmp_path / "bot", "发烧")
    assert records(tmp_path / "bot", "ask", "宝宝发烧怎么办")[0]["decision"] == "answer"
