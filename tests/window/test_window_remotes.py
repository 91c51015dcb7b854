"""The list of remotes, and runs that use it."""

from support import PROGRAM, assert_same_bits, read_results, write_case


def add_remote(window, name, command):
    window.press("Add Remote…")
    window.find("text box", "Name").set_text(name)
    window.find("text box", "Command").set_text(command)
    window.answer("Add a Remote", "Add")


def test_remotes_are_added_tested_used_kept_and_removed(launch, tmp_path):
    case = write_case(tmp_path, "out[i] = i / 3.0f;")
    window = launch(case)
    window.choose_only("gcc", "strict")
    add_remote(window, "far", str(PROGRAM.with_name("ulpscope-worker")))
    add_remote(window, "down", "sh -c 'echo \"<no> route\" >&2; exit 255'")
    window.press("Test far")
    window.press("Test down")
    window.read("far-gcc, far-clang", "status 255: <no> route")

    window.press("Run")
    window.read("Not saved", "“down” did not start")
    window.save_study(tmp_path / "s.h5")
    results = read_results(tmp_path / "s.h5")
    assert {name.split(".")[1] for name in results} == {"strict"}
    assert "clang.strict" not in results
    assert_same_bits(results["far-gcc.strict"], results["gcc.strict"])

    window.pick_from_menu("Remotes")
    window.press("Remove down")
    window.until(lambda: "Test down" not in window.names("button"), "the row to go")
    assert "Test far" in window.names("button")
    settings = tmp_path / "glib-2.0/settings/keyfile"
    window.until(lambda: "down" not in settings.read_text(), "the settings to be written")
    assert "'far'" in settings.read_text()
