"""The commands of an author or instructor. Each imports what it needs only when it is run."""

from argparse import Namespace
from pathlib import Path

from course_lib.student.cli import Commands


def add_commands(commands: Commands) -> None:
    new = commands.add_parser("new", help="make a folder for a workbook of your own")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.set_defaults(run=_new)

    build = commands.add_parser("build", help="make the masters and practice keys from sources")
    build.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="such as 07; default all")
    build.add_argument("--force", action="store_true", help="rerun even an unchanged lesson")
    build.set_defaults(run=_build)

    test = commands.add_parser("test", help="run the tests that every exercise gets")
    test.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="default: all of your own")
    test.add_argument("--secrets", type=int, default=6, metavar="N", help="course secrets to try")
    test.set_defaults(run=_test)

    release = commands.add_parser("release", help="write the folder and zip to hand to students")
    release.add_argument("out", type=Path, metavar="OUT")
    release.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="such as 07; default all")
    release.add_argument(
        "--standalone", action="store_true", help="notebooks that each work alone, as in Colab"
    )
    edition = release.add_mutually_exclusive_group()
    for name, meaning in {
        "exam": "with no verdicts, hints or expected results",
        "solutions": "with worked solutions, for after the deadline",
    }.items():
        edition.add_argument(
            f"--{name}", dest="edition", action="store_const", const=name, help=meaning
        )
    release.set_defaults(run=_release, edition="practice")

    site = commands.add_parser("site", help="build the course as a static book, without solutions")
    site.add_argument("out", type=Path, metavar="OUT")
    site.set_defaults(run=_site)


def _new(options: Namespace) -> None:
    from autograder.authoring.new import new_workbook

    new_workbook(options.folder)
    print(f"Made {options.folder}, with one example notebook. It holds solutions: keep it private.")
    print("Inside it, edit notebooks/src and schemes, then run `workbook build`.")


def _test(options: Namespace) -> int:
    from autograder.authoring.selftests import faults_of
    from autograder.authoring.staleness import require_built

    workbook = options.workbook()
    lessons = workbook.choose(options.notebooks) if options.notebooks else workbook.own_lessons
    require_built(lessons)
    failed = False
    for lesson in lessons:
        faults = faults_of(lesson, max(1, options.secrets))
        print(f"{lesson.name}: {'failed' if faults else 'passed'}", *faults, sep="\n  ", flush=True)
        failed |= bool(faults)
    return int(failed)


def _build(options: Namespace) -> None:
    from autograder.authoring.build import build

    for name, changed in build(options.workbook(), options.notebooks, force=options.force):
        print(f"{name}: {'built' if changed else 'up to date'}", flush=True)


def _release(options: Namespace) -> None:
    from autograder.authoring.release import release, release_standalone

    request = options.workbook(), options.out, options.notebooks, options.edition
    if options.standalone:
        print("Each of these works alone:", *release_standalone(*request), sep="\n  ")
    else:
        print(f"Wrote {options.out} and {release(*request)}. Hand out the zip.")
    if options.edition == "solutions":
        print("This release holds the solutions. Keep it until every deadline has passed.")


def _site(options: Namespace) -> None:
    from autograder.authoring.site import build_site

    workbook = options.workbook()
    print(f"Open {build_site(workbook, options.out)}")
    published = {name for names in workbook.book.values() for name in names}
    if private := [name for name in workbook.lessons if name not in published]:
        print(f"Private, since [book] in workbook.toml does not list them: {', '.join(private)}.")
