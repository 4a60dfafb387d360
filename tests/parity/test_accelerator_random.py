"""`surefind-rg` against dsh's ripgrep. tests/release has the other versions."""

import os

import pytest
from support import RIPGREP, seeds
from support.random_runs import compare_random_runs
from support.service import stops_its_service  # noqa: F401


@pytest.mark.timeout(600)
@pytest.mark.parametrize("seed", seeds(int(os.environ.get("RG_SEEDS", "6"))))
def test_random_runs_print_what_ripgrep_prints(tmp_path, seed):
    assert compare_random_runs(tmp_path, seed, RIPGREP) >= 0.25
