"""Passwords, keys, tokens and recovery codes are left out by their content."""

import base64
import json
import random
import textwrap
import zipfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from desktop_app.indexing.redaction import redact_part
from desktop_app.readers import read_file
from desktop_app.results import Answer, Citation
from desktop_app.text.blocks import Part
from desktop_app.text.passages import split_passages
from tests.consistency import find_files_containing

PASSWORD = "quokkaflarn81"
RANDOM_TEXT = base64.b64encode(random.Random(1).randbytes(400), b"Qz").decode()
KEY_LINES = textwrap.wrap(RANDOM_TEXT, 64)
KEY = "\n".join(["-----BEGIN RSA PRIVATE " + "KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----\n"])
CODES = [f"{random.Random(n).randbytes(5).hex()[:5]}-{n}a{n}b{n}" for n in range(8)]
DIGIT_CODES = [f"{1234 + 777 * n} {9876 - 555 * n}" for n in range(10)]
PROSE = "Rotate the certificate of the harbour server every ninety days, and tell the team. " * 12
LOGIN = {"uris": [{"uri": "https://a.example"}], "username": "ada", "password": PASSWORD}

SECRET_FILES = {
    "Chrome 密码.csv": f"name,url,username,password,note\na,https://a.example,ada,{PASSWORD},\n",
    "Passwords 2.csv": f"Title,URL,Username,Password,Notes,OTPAuth\nA,a.example,ada,{PASSWORD} two words,,\n",
    "logins.csv": f'"url","username","password","httpRealm"\n"https://a.example","ada","{PASSWORD}",\n',
    "账号.csv": f"网站;用户名;密码\n邮箱;张三;{PASSWORD}\n".encode("gbk"),
    "titled.csv": f"Mine,,\n,,\nSite,Email,Password\nbank,a@b.example,{PASSWORD}\n,,\nshop,b,hunter2\n",
    "export.tsv": f"login_uri\tlogin_username\tlogin_password\na.example\tada\t{PASSWORD}\n".encode("utf-16"),
    "rootkey.csv": f"AWSAccessKeyId=AKIA{RANDOM_TEXT[:16].upper()}\nAWSSecretKey={RANDOM_TEXT[:40]}\n",
    "accessKeys.csv": f"Access key ID,Secret access key\nAKIA{'A1' * 8},{RANDOM_TEXT[:40]}\n",
    "github-recovery-codes.txt": "\n".join(CODES),
    "codes.txt": "SAVE YOUR BACKUP CODES\nKeep them safe.\n\n"
    + "\n".join(f"{n}. {code}" for n, code in enumerate(DIGIT_CODES, 1)),
    "vault.json": json.dumps({"items": [{"name": "A", "notes": "pin 1234", "login": LOGIN}]}, indent=2),
    "server.txt": KEY,
    "My Passwords.csv": f"bank,{PASSWORD}\n",
}
MASKED_FILES = {
    "manual.md": f"# Server\n\n{PROSE}\n\n```\n{KEY}```\n\n{PROSE}",
    "account.json": json.dumps({"type": "service_account", "project": "harbour", "private_key": KEY}),
    "reply.eml": "Subject: Key\n\nThe harbour key:\n\n" + textwrap.indent(KEY, "> "),
    "cut.txt": f"The harbour key:\n{KEY[: KEY.index('-----END')]}\n{PROSE}",
    "deploy.py": f'# {PROSE}\nTOKEN = "ghp_{RANDOM_TEXT[:36]}"\n',
    "setup.md": f"{PROSE}\n\n| User | Password |\n|---|---|\n| ada | `{PASSWORD}` |\n\n{PROSE}",
    "page.html": f"<p>{PROSE}<table><tr><th>Login<th>Password<tr><td>ada<td>{PASSWORD}</table>",
    "notes.md": f"# Harbour\n\n{PROSE}\n\n## 恢复码\n\n" + "\n".join(f"- {code}" for code in CODES),
}
ORDINARY_FILES = {
    "password policy.md": "A password has twelve characters. Never send a private key or recovery codes.",
    "format.txt": "A key starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.",
    "certificate.txt": KEY.replace("RSA PRIVATE KEY", "CERTIFICATE"),
    "audit.csv": "User,Password,Two-factor\nada,yes,no\nben,expired last week,yes\ncy,Required,no\n",
    "changes.csv": "Account,Password changed\nada,2026-01-05\n",
    "template.csv": "url,username,password\n",
    "api.md": "| Parameter | Meaning |\n|---|---|\n| username | The account |\n| password | Its secret |\n",
    "labels.json": '{"username": "Username", "password": "Password", "url": "Address"}',
    "example.ini": "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY\ntoken = ghp_"
    + "x" * 36,
    "help.txt": "Recovery codes changed on 2024-01-05, 2024-02-06, 2024-03-07 and 2024-04-08 for everyone.",
}
NEEDLES = [PASSWORD, *CODES, *DIGIT_CODES, *(line[:20] for line in KEY_LINES)]


def read_and_redact(path):
    part = read_file(str(path))[0]
    passages = split_passages(part)
    part.text, part.blocks = "", []
    return passages, *redact_part(path.name, part, passages)


@pytest.mark.parametrize("name", SECRET_FILES)
def test_store_of_secrets_is_left_out(write_document, name):
    _, part, passages = read_and_redact(write_document(name, SECRET_FILES[name]))
    assert (part.problem.code, passages) == ("indexing.secret_file", [])


@pytest.mark.parametrize("name", MASKED_FILES)
def test_only_the_secret_of_a_document_is_masked(write_document, name):
    original, part, passages = read_and_redact(write_document(name, MASKED_FILES[name]))
    assert part.problem.code == "indexing.secret_masked"
    assert [needle for needle in NEEDLES if needle in repr((part, passages))] == []
    assert [len(passage.text) for passage in passages] == [len(p.text) for p in original]
    assert (
        sum(passage.text.count("harbour") for passage in passages)
        == sum(p.text.count("harbour") for p in original)
        > 0
    )


@pytest.mark.parametrize("name", ORDINARY_FILES)
def test_document_about_secrets_is_unchanged(write_document, name):
    original, part, passages = read_and_redact(write_document(name, ORDINARY_FILES[name]))
    assert (part.problem, passages) == (None, original)


FRAGMENTS = [
    "password",
    "user",
    "密码",
    "İ",
    ",",
    "|",
    "\t",
    "\n",
    '"',
    "{",
    " ",
    "x1y2z3",
    "backup codes",
    *CODES,
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30), st.lists(st.sampled_from(FRAGMENTS), max_size=30))
def test_key_is_removed_and_offsets_survive_in_any_context(before, after):
    text = "".join([*before, KEY, *after])
    _, passages = redact_part("a.txt", Part(), split_passages(Part(text)))
    redacted = "".join(passage.text for passage in passages)
    assert len(redacted) in (0, len(text))
    assert not any(line in redacted for line in KEY_LINES)


def test_secrets_are_listed_and_never_stored(library, documents_directory, write_document, find_names):
    for name in ("Chrome 密码.csv", "server.txt"):
        write_document(name, SECRET_FILES[name])
    write_document("manual.md", MASKED_FILES["manual.md"])
    write_document("pitch.key", b"PK\3\4")
    with zipfile.ZipFile(documents_directory / "old.zip", "w") as archive:
        archive.writestr("broken.pdf", "%PDF-1.7\n1 0 obj")
        archive.writestr("data.csv", SECRET_FILES["logins.csv"])
        archive.writestr("note.txt", "harbour")
    library.index(documents_directory, vectors=False)
    assert {Path(file.path).name: (file.state, file.has_secrets) for file in library.files()} == {
        "Chrome 密码.csv": ("skipped", True),
        "server.txt": ("skipped", True),
        "manual.md": ("indexed", True),
        "old.zip": ("indexed", True),
        "pitch.key": ("skipped", False),
    }
    assert find_names("harbour") == ["manual.md", "note.txt"]
    assert [name for needle in NEEDLES for name in find_files_containing(library, needle.encode())] == []


def test_inclusion_is_reversible_and_belongs_to_one_path(
    library, documents_directory, write_document, find_names
):
    path = write_document("logins.csv", SECRET_FILES["logins.csv"])
    write_document("other.csv", SECRET_FILES["logins.csv"])
    library.index(documents_directory, vectors=False)
    library.include_files([path])
    library.index(vectors=False)
    assert find_names(PASSWORD) == ["logins.csv"]
    chat_id = library.conversations.start("Login", None)
    answer = Answer(True, PASSWORD, PASSWORD, [Citation(1, str(path), None, PASSWORD)])
    library.conversations.add(chat_id, "Which?", answer)
    assert PASSWORD in library.conversations.export_markdown(chat_id)

    library._data_directory.user.update_settings(included_files=[])  # the indexer has not applied it yet
    for _ in range(2):
        assert find_names(PASSWORD) == []
        assert PASSWORD not in library.conversations.export_markdown(chat_id)
        library.index(vectors=False)

    library.include_files([path])
    library.index(vectors=False)
    path.rename(documents_directory / "renamed.csv")
    library.index(vectors=False)
    assert find_names(PASSWORD) == []
