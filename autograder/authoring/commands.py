"""The commands of an author or instructor. Each imports what it needs only when it is run."""

from argparse import Namespace
from pathlib import Path

from course_lib.student.cli import Commands


def add_commands(commands: Commands) -> None:
    build = commands.add_parser("build", help="make the masters and practice keys from sources")
    build.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="such as 07; default all")
    build.add_argument("--force", action="store_true", help="rerun even an unchanged lesson")
    build.set_defaults(run=_build)

    release = commands.add_parser("release", help="write the folder and zip to hand to students")
    release.add_argument("out", type=Path, metavar="OUT")
    release.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="such as 07; default all")
    release.set_defaults(run=_release)

    site = commands.add_parser("site", help="build the course as a static book, without solutions")
    site.add_argument("out", type=Path, metavar="OUT")
    site.set_defaults(run=_site)


def _build(options: Namespace) -> None:
    from autograder.authoring.build import build

    for name, changed in build(options.notebooks, force=options.force):
        print(f"{name}: {'built' if changed else 'up to date'}", flush=True)


def _release(options: Namespace) -> None:
    from autograder.authoring.release import release

    archive = release(options.out, options.notebooks)
    print(f"Wrote {options.out} and {archive}. Hand out the zip.")


def _site(options: Namespace) -> None:
    from autograder.authoring.site import build_site

    print(f"Open {build_site(options.out)}")
