"""The Windows package in the Windows dsh. It needs no package manager, so it runs under Wine."""

import json
import os

import pytest
from support import denied, write
from support.bundle import PLUGIN, PROGRAM, TARBALLS, unpack
from support.dsh import Dsh, call, dsh_command

pytestmark = [pytest.mark.windows("the Windows package"), pytest.mark.timeout(900)]


def test_it_answers_from_a_copy_and_so_can_be_removed_while_it_runs(tmp_path):
    assert TARBALLS[PROGRAM].stat().st_size < 50_000_000
    home = tmp_path / "张 三/.dsh"
    dsh_command(home, "--profile", "sdk", "--dump-config")
    manifest = home / "profiles/sdk/package.json"
    fields = json.loads(manifest.read_bytes())
    fields["dsh"]["profile"]["bundles"].append(PLUGIN)
    manifest.write_text(json.dumps(fields))
    program, _ = (unpack(name, manifest.with_name("node_modules")) for name in TARBALLS)
    earlier = write(home / "surefind/programs/1", {"surefind.exe": "an earlier build's"})

    files = {"源 码/a.py": "def needle():\n    return 1\n", "locked/b.txt": "", "z/目标.txt": ""}
    tree = write(tmp_path / "张 三/项目 a", files)
    path = os.path.join(os.environ["SYSTEMROOT"], "System32")
    with Dsh(home, tree, env={"PATH": path}) as dsh:
        dsh.run(defined := call("definition", name="needle"), found := call("grep", pattern="need"))
        with denied(tree / "locked"):
            listed = dsh.ask("find_file", root=str(tree), pattern="目标.*")
        assert "(function needle)" in defined.text and "return 1" in defined.text, dsh.log
        assert "源 码\\a.py" in found.text and dsh.ripgrep_runs == 0
        assert "z\\目标.txt" in listed.text and "locked" in listed.text
        assert not earlier.exists()
        [copy] = (home / "surefind/programs").iterdir()
        with pytest.raises(PermissionError):
            (copy / "surefind.exe").unlink()
        (program / "program/surefind.exe").unlink()
