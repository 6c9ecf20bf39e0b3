import pytest

from desktop_app.comparison.documents import compare_documents
from desktop_app.store.data_directory import DataDirectory

PRICES = "Code,Item,Price,Stock\nA-1,Kettle,1500,4\nA-2,Grinder,320,9\nA-3,Scale,45,12\n"


@pytest.fixture
def compare_sheets(library, write_document, documents_directory, data_directory):
    def compare_files(before, after):
        paths = write_document("before.csv", before), write_document("after.csv", after)
        library.index(documents_directory, vectors=False)
        index = DataDirectory(data_directory, data_directory).index
        return [difference.change for difference in compare_documents(index, *map(library.document, paths))]

    return compare_files


def test_rows_match_by_key_in_any_order_and_spelling(compare_sheets):
    after = "Item;Code;Price;Stock\nTamper;A-4;18;30\nGrinder;A-2;350;7\nKettle;A-1;1500.00;4\n"
    changes = compare_sheets(PRICES, after)
    assert [(change.kind, change.label) for change in changes] == [
        ("added", "Tamper"),
        ("changed", "Grinder"),
        ("removed", "Scale"),
    ]
    assert [changes[1].after[start:end] for start, end in changes[1].insertions] == ["350", "7"]


def test_serial_numbers_are_renumbering(compare_sheets):
    changes = compare_sheets(
        "序号,姓名,工资\n1,王敏,8000\n2,李强,9000\n",
        "序号,姓名,工资\n1,赵云,7000\n2,王敏,8000\n3,李强,9500\n",
    )
    assert [(change.kind, change.label) for change in changes] == [("added", "赵云"), ("changed", "李强")]


def test_new_column_is_one_change(compare_sheets):
    after = "\n".join(f"{line},{'Aisle' if n == 0 else n + 4}" for n, line in enumerate(PRICES.splitlines()))
    (change,) = compare_sheets(PRICES, after)
    assert [change.after[start:end] for start, end in change.insertions] == ["Aisle"]


def test_currency_that_one_version_omits_is_no_change(compare_sheets):
    (change,) = compare_sheets("Item,Price\nKettle,£15\nScale,£45\n", "Item,Price\nKettle,15\nScale,48\n")
    assert change.label == "Scale"
