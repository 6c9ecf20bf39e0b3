import os
from email.message import EmailMessage

import pytest

from desktop_app import Library

LEASE = """Lease of the boathouse at Eel Wharf

{note}

This lease is made between Otter Holdings Ltd (the "Landlord") and {tenant} (the "Tenant").

1. Rent

1.1 The monthly rent is £{rent}, payable in advance on the first day of each month.

2. Insurance

2.1 The Landlord shall insure the building against fire and flood for its full value.

3. Ending the lease

3.1 The Tenant may end this lease by giving {notice} months' written notice.

3.2 The Tenant shall remove all boats and equipment before the last day of the lease.
{extra}"""
RULES = (
    "# 差旅制度\n\n第{version}版\n\n## 住宿\n\n住宿标准为每晚{rate}元，超出部分由员工自理。\n\n"
    "## 报销\n\n出差结束后十日内提交发票，由财务部审核。\n"
)
RECIPE = "# Damson jam\n\nBoil the damsons with {sugar} g of sugar until the jam sets. Seal the jars.\n"
MEETING = "# Garden committee meeting, {day} 2026\n\n{body}\n"
THREADS = {
    "Kiln installation": [
        "We will install the kiln on 14 April. The deposit is £900. "
        "The kiln costs £6,400. Petra Lund will be the fitter.",
        "Could you come on 20 April instead? I am in Leeds until 18 April.",
        "That works, so let's make it 21 April. The deposit is now £750.",
    ],
    "Choir rehearsal": [
        "The rehearsal takes place in the Corn Exchange on 3 June. Tickets for the concert cost £12.",
        "The roof is leaking, so we are switching to St Anne's Hall. My holiday has moved to 9 July.",
    ],
    "Van hire": ["Hiring the van costs £210.", "With the tail lift, they charge £245."],
    "年会安排": [
        "年会定于1月16日在西湖宾馆举行，预算为80,000元，主持人是陈晓东。",
        "宾馆档期冲突，时间推迟到1月23日。主持人改由刘思远担任。",
    ],
}


def make_mail(subject, bodies, position):
    """Return the mail `position` of a thread, which quotes the ones before it."""
    people = ["Ines Roth <ines@example.org>", "Tom Vale <tom@example.org>"]
    text = ""
    for index, body in enumerate(bodies[: position + 1]):
        quoted = "".join(f"> {line}\n" for line in text.splitlines())
        text = f"{body}\n" + (
            f"\nOn {index} Jan 2026, {people[(index - 1) % 2]} wrote:\n{quoted}" if index else ""
        )
    message = EmailMessage()
    message["Subject"] = f"Re: {subject}" if position else subject
    message["From"], message["To"] = people[position % 2], people[1 - position % 2]
    message["Date"] = f"{position + 1} Jan 2026 10:00:00 +0000"
    message.set_content(text)
    return message.as_bytes()


def list_files():
    pets = "\n3.3 Dogs may be kept in the boathouse overnight.\n"
    tenant = "Heron Boats Ltd"
    files = {
        "boathouse lease draft.txt": LEASE.format(
            note="Draft", tenant=tenant, rent="1,450", notice="six", extra=pets
        ),
        "archive/boathouse lease signed.txt": LEASE.format(
            note="Signed copy", tenant=tenant, rent="1,280", notice="three", extra=""
        ),
        "Kestrel tenancy.txt": LEASE.format(
            note="", tenant="Kestrel Canoes Ltd", rent="990", notice="two", extra=""
        ).replace("boathouse at Eel Wharf", "Kestrel shed"),
        "damson jam.md": RECIPE.format(sugar=800),
        "kitchen/damson jam.md": RECIPE.format(sugar=650),
        "garden committee 2026-03-02.md": MEETING.format(
            day="2 March", body="The plant sale will be held on 9 May. The seed budget is £300."
        ),
        "garden committee 2026-04-06.md": MEETING.format(
            day="6 April", body="The plant sale is postponed to 23 May. The fence repair cost £180."
        ),
    }
    for version, rate in ((1, 300), (2, 380), (10, 450)):
        files[f"差旅制度v{version}.md"] = RULES.format(version=version, rate=rate)
    for subject, bodies in THREADS.items():
        files |= {f"{subject} {9 - n}.eml": make_mail(subject, bodies, n) for n in range(len(bodies))}
    return files


@pytest.fixture(scope="package")
def versions_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("versions")
    for position, (name, content) in enumerate(list_files().items()):
        path = directory / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        os.utime(path, (1_780_000_000 - position * 86400,) * 2)  # file times contradict the true order
    return directory


@pytest.fixture(scope="package")
def versions_library(tmp_path_factory, versions_directory, model_store):
    with Library(tmp_path_factory.mktemp("home"), model_store) as library:
        library.index(versions_directory)
        yield library
