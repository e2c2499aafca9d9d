import pytest
from disks import files_of_at_most

from solidcoder.bench.results import check_destination, results_writer
from solidcoder.bench.rows import read_rows
from solidcoder.bench.samples import read_samples
from solidcoder.bench.task import Unscored
from solidcoder.core.errors import InputError

UNSCORED = Unscored("it has no tests")


@pytest.fixture
def sample(tmp_path):
    row = f'{{"task_id": "T/0", "completion": "", "outputs": [{{"n": -1{"0" * 5000}}}, true]}}'
    (tmp_path / "samples.jsonl").write_text(row)
    return next(iter(read_samples(tmp_path / "samples.jsonl")))


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results.jsonl"


def outputs(path):
    return [row.fields["outputs"] for row in read_rows(path, "results file")]


def test_a_long_integer_is_written_back(sample, results):
    with results_writer(results) as write:
        write(sample, UNSCORED)
    assert outputs(results) == [[{"n": -(10**5000)}, True]]


@pytest.mark.parametrize("rows", [0, 1])
def test_a_full_disk_leaves_whole_rows(rows, sample, results):
    with results_writer(results) as write, files_of_at_most(4000 + 4000 * rows):
        for _ in range(rows):
            write(sample, UNSCORED)
        with pytest.raises(InputError, match="cannot be written"):
            write(sample, UNSCORED)
    check_destination(results, [])
    assert len(outputs(results)) == rows


def test_earlier_rows_go_only_when_the_one_writer_has_a_row(sample, results):
    with results_writer(results) as write:
        write(sample, UNSCORED)
        with pytest.raises(InputError, match="Another solidcoder"), results_writer(results):
            pass
        write(sample, UNSCORED)
    with results_writer(results) as write:
        assert len(outputs(results)) == 2
        write(sample, UNSCORED)
    assert len(outputs(results)) == 1
