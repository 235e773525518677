import io

import pandas as pd
import pytest

import lagwise as lw

pytestmark = pytest.mark.usefixtures("any_size")

LONG = "Shop,Year,Sales\nNA,2021,2\n007,2020,3\nNA,2020,1\n007,2021,4\nNA,2022,5\n007,2022,6"


def file(text):
    return io.BytesIO(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        "Title\n\nShop,Unit,2020,2021,2022,\nNA,kg,1,2,5,\n007,kg,3,4,6,\nSource: us",
        "Year,NA,007\n2022,5,6\n2021,2,4\n2020,1,3",
    ],
)
def test_three_layouts_give_one_long_table(text):
    years = pd.date_range("2020", periods=3, freq="YS")
    expected = {"unique_id": ["NA"] * 3 + ["007"] * 3, "ds": [*years] * 2, "y": [1, 2, 5, 3, 4, 6]}
    assert lw.read_panel(file(text)).to_dict("list") == expected
    for option in ("series", "value"):
        assert lw.read(file(text), **{option: "007"}).tolist() == [3, 4, 6]


def test_series_are_added_without_their_total():
    assert lw.read(file(LONG), duplicates="sum").tolist() == [4, 6, 11]
    with_total = "Shop,2020,2021,2022\na,1,2,5\nb,3,4,6\nTotal,4,6,11"
    assert lw.read(file(with_total), duplicates="sum").tolist() == [4, 6, 11]


@pytest.mark.filterwarnings("ignore::pandas.errors.DtypeWarning")
def test_a_long_stretch_of_ids_that_look_like_numbers_stays_text():
    rows = (f"{'a' if t < 400 else '007'},{t},1\n" for t in range(600_000))
    table = lw.read_panel(file("shop,t,v\n" + "".join(rows)), id="shop")
    assert table.unique_id.unique().tolist() == ["a", "007"]


def test_ids_in_two_columns_and_regressors():
    rows = [f"2020-01-0{d},{s},{i},{d * s},{i}.5" for d in (1, 2) for s in (1, 2) for i in (7, 8)]
    text = "\n".join(["date,store,item,sales,price", *rows])
    frame = lw.read_panel(file(text), exog="price")
    assert frame.unique_id.unique().tolist() == ["1/7", "1/8", "2/7", "2/8"]
    assert frame.iloc[-1].tolist() == ["2/8", pd.Timestamp("2020-01-02"), 4, 8.5]
    stores = lw.read_panel(file(text), id="store", value="sales", duplicates="sum")
    assert stores[["unique_id", "y"]].values.tolist() == [[1, 2], [1, 4], [2, 4], [2, 8]]
