"""The commands of an author or instructor. Each imports what it needs only when it is run."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from course_lib.errors import WorkbookError
from course_lib.student.cli import Commands


def add_commands(commands: Commands) -> None:
    new = commands.add_parser("new", help="make a folder for a workbook of your own")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.set_defaults(run=_new)

    bring = commands.add_parser("import", help="make a source and a scheme from a master")
    bring.add_argument("master", type=Path, metavar="MASTER.ipynb", help="for nbgrader or Otter")
    bring.add_argument("--name", default="", help="of the notebook; by default the file's")
    bring.set_defaults(run=_import)

    build = commands.add_parser("build", help="make the masters and practice keys from sources")
    build.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="such as 07; default all")
    build.add_argument("--force", action="store_true", help="rerun even an unchanged lesson")
    build.set_defaults(run=_build)

    test = commands.add_parser("test", help="run the tests that every exercise gets")
    test.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="default: all of your own")
    test.add_argument("--secrets", type=int, default=6, metavar="N", help="course secrets to try")
    test.add_argument("--bank", action="store_true", help="only the problems in the bank")
    test.set_defaults(run=_test)

    preview = commands.add_parser(
        "preview", help="show variants of problems as a student sees them"
    )
    preview.add_argument("names", nargs="+", metavar="NAME", help="a problem's id, or a notebook")
    preview.add_argument("--count", type=int, default=3, metavar="N", help="variants of each")
    preview.add_argument("--seed", default="", help="any text, for other variants")
    preview.add_argument("--keys", action="store_true", help="with answers and worked solutions")
    preview.add_argument("--page", type=Path, metavar="FILE", help="write HTML, with the figures")
    preview.set_defaults(run=_preview)

    release = commands.add_parser("release", help="write the folder and zip to hand to students")
    release.add_argument("out", type=Path, metavar="OUT")
    release.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="such as 07; default all")
    release.add_argument(
        "--standalone", action="store_true", help="notebooks that each work alone, as in Colab"
    )
    release.add_argument(
        "--roster", type=Path, metavar="FILE", help="deal each student problems of their own"
    )
    release.add_argument(
        "--version", default="", metavar="B", help="other variants, for a make-up or another year"
    )
    answers = release.add_mutually_exclusive_group()
    for name, meaning in {
        "exam": "with no verdicts, hints or expected results, now and in later releases",
        "solutions": "with worked solutions, for after the deadline",
    }.items():
        answers.add_argument(
            f"--{name}", dest="disclosure", action="store_const", const=name, help=meaning
        )
    release.add_argument(
        "--paper", action="store_true", help="an exam's problems as pages to print, and their key"
    )
    release.add_argument(
        "--unseal",
        action="append",
        default=[],
        metavar="NOTEBOOK",
        help="this exam is over: from now on it may go out with its answers",
    )
    release.set_defaults(run=_release, disclosure="practice")

    site = commands.add_parser("site", help="build the course as a static book, without solutions")
    site.add_argument("out", type=Path, metavar="OUT")
    site.set_defaults(run=_site)


def _new(options: Namespace) -> None:
    from autograder.authoring.new import new_workbook

    new_workbook(options.folder)
    print(f"Made {options.folder}, with one example notebook. It holds solutions: keep it private.")
    print("Inside it, edit notebooks/src and schemes, then run `workbook build`.")


def _import(options: Namespace) -> None:
    from autograder.authoring.importing.importer import import_master, summary_of

    tell = partial(print, flush=True)
    print(
        *summary_of(import_master(options.workbook(), options.master, options.name, tell)), sep="\n"
    )


def _test(options: Namespace) -> int:
    from autograder.authoring.bank import bank_faults
    from autograder.authoring.key_patterns import choices_in, pattern_faults
    from autograder.authoring.selftests import faults_of
    from autograder.authoring.staleness import require_built

    workbook = options.workbook()
    lessons = workbook.choose(options.notebooks) if options.notebooks else workbook.own_lessons
    if options.bank:
        lessons = [lesson for lesson in lessons if options.notebooks or lesson.bank.exists()]
    else:
        require_built(lessons)
    failed = False
    for lesson in lessons:
        faults = [] if options.bank else faults_of(lesson, max(1, options.secrets))
        faults += bank_faults(lesson)
        print(f"{lesson.name}: {'failed' if faults else 'passed'}", *faults, sep="\n  ", flush=True)
        failed |= bool(faults)
    choices = [choice for lesson in lessons for choice in choices_in(lesson)]
    if len(lessons) > 1 and not options.bank and (faults := list(pattern_faults(choices))):
        print("All together: failed", *faults, sep="\n  ")
        failed = True
    return int(failed)


def _preview(options: Namespace) -> None:
    from autograder.authoring.bank import preview_page, preview_text, previews
    from course_lib.files import write_atomic

    variants = previews(options.workbook(), options.names, options.count, options.seed)
    if options.page:
        write_atomic(options.page, preview_page(variants, keys=options.keys))
        print(f"Open {options.page}")
    else:
        print(*preview_text(variants, keys=options.keys), sep="\n")


def _build(options: Namespace) -> None:
    from autograder.authoring.build import build
    from course_lib.checks.key_files import read_keys

    workbook = options.workbook()
    for name, changed in build(workbook, options.notebooks, force=options.force):
        print(f"{name}: {'built' if changed else 'up to date'}", flush=True)
        for key in read_keys(workbook.lessons[name].keys) if changed else ():
            for remark in key.remarks_for_author():
                print(f"  {key.id}: {remark}")


def _release(options: Namespace) -> None:
    from autograder.authoring.dealing import DealOptions
    from autograder.authoring.release import release, release_on_paper, release_standalone
    from autograder.material.exams import Disclosure, disclosures, unseal

    workbook, wanted = options.workbook(), Disclosure(options.disclosure)
    dealing = DealOptions(options.roster, options.version, options.paper)
    if options.paper and (options.standalone or wanted is Disclosure.SOLUTIONS):
        raise WorkbookError(
            "--paper makes no notebooks, so leave out --standalone and --solutions."
        )
    wanted = Disclosure.EXAM if options.paper else wanted
    workbook.choose(options.notebooks)  # a misspelled name must lift no seal
    for lesson in workbook.choose(options.unseal) if options.unseal else []:
        unseal(workbook, lesson)
        print(f"{lesson.name} is no longer sealed.")
    request = workbook, options.out, options.notebooks, wanted, dealing, print
    if options.paper:
        pages, keys = release_on_paper(workbook, options.out, options.notebooks, dealing, print)
        print("Open in a browser, and print:", *pages, sep="\n  ")
        print("For the staff alone:", *keys, sep="\n  ")
    elif options.standalone:
        print("Each of these works alone:", *release_standalone(*request), sep="\n  ")
    else:
        print(f"Wrote {options.out} and {release(*request)}. Hand out the zip.")
    given = disclosures(workbook, options.notebooks, wanted)
    for lesson in (lesson for lesson in given if given[lesson] is Disclosure.EXAM):
        why = "is sealed" if wanted is Disclosure.EXAM else "was released with --exam before"
        print(
            f"{lesson.name} {why}, so it goes out without its answers until you add "
            f"--unseal {lesson.name}."
        )
    if Disclosure.SOLUTIONS in given.values():
        print("This release holds the solutions. Keep it until every deadline has passed.")


def _site(options: Namespace) -> None:
    from autograder.authoring.site import build_site
    from autograder.material.exams import is_sealed

    workbook = options.workbook()
    print(f"Open {build_site(workbook, options.out)}")
    listed = [name for names in workbook.book.values() for name in names]
    if private := [name for name in workbook.lessons if name not in listed]:
        print(f"Private, since [book] in workbook.toml does not list them: {', '.join(private)}.")
    if exams := [name for name in listed if is_sealed(workbook, workbook.lessons[name])]:
        print(f"Left out, since they were released with --exam: {', '.join(exams)}.")
