import json
import os
import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def node():
    """Run the body of an async function, which has the module as `pz` and its input as `given`."""
    if (program := shutil.which("node")) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("these tests need `node` on PATH")

    def run(module, body, given=None):
        script = f"""
            import * as pz from {json.dumps(module.as_uri())};
            import {{ readFileSync }} from "node:fs";
            const given = JSON.parse(readFileSync(0, "utf8"));
            console.log(JSON.stringify(await (async () => {{ {body} }})()));"""
        command = [program, "--expose-gc", "--input-type=module", "--eval", script]
        done = subprocess.run(
            command, input=json.dumps(given), capture_output=True, text=True, timeout=600
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return run
