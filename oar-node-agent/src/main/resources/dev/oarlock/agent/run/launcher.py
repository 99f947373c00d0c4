# Runs the kept text of a job's script, under the name that its file had. Tracebacks show the lines of the copy.


def _oar_prepare():
    import os
    import sys

    launcher = __file__
    if __name__ == "__main__":
        del sys.argv[0]
        os.environ["OAR_SCRIPT_FILE"] = os.path.abspath(sys.argv[0])
        if sys.path[0] == os.path.dirname(os.path.realpath(launcher)):
            sys.path[0] = os.path.dirname(os.path.realpath(sys.argv[0]))
    original = os.environ["OAR_SCRIPT_FILE"]
    globals()["__file__"] = original

    # A spawned worker loads the main module again, and must get the same text.
    if sys.version_info[0] > 2:
        from multiprocessing import spawn

        def describe_parent(name, describe=spawn.get_preparation_data):
            data = describe(name)
            if data.get("init_main_from_path") == original:
                data["init_main_from_path"] = launcher
            return data

        spawn.get_preparation_data = describe_parent

    with open(os.environ["OAR_SCRIPT_COPY"], "rb") as copy:
        return compile(copy.read(), copy.name, "exec")


exec(globals().pop("_oar_prepare")())
