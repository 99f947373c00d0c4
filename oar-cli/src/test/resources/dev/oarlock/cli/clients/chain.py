"""Runs two Nipype nodes as jobs, of which the second needs the first."""
import os

from nipype import Function, Node, Workflow


def double(number):
    import os

    assert "OAR_JOB_ID" in os.environ
    return 2 * number


first, second = (Node(Function(["number"], ["doubled"], double), name=name) for name in ("first", "second"))
first.inputs.number = 5
flow = Workflow("chain", base_dir=os.getcwd())
flow.config["execution"]["poll_sleep_duration"] = 0.5
flow.connect(first, "doubled", second, "number")
done = flow.run(plugin="OAR", plugin_args={"oarsub_args": "-l core=1,walltime=0:05:00"})
print("result", max(node.result.outputs.doubled for node in done.nodes()))
