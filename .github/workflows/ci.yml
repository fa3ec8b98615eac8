name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  checks:
    # ruff, mypy, the wheel, and the tests, which rerun every master with nbval.
    runs-on: ubuntu-latest
    timeout-minutes: 75
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Let bubblewrap make namespaces, which Ubuntu's AppArmor forbids
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
      - run: bash .ci/platforms
      - name: The slow tests, which .ci/run leaves out
        run: python run.py test --thorough -m thorough
  laptops:
    # What a student and a TA do on their own computers.
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py --no-lab
      - run: python run.py demo
      - run: python run.py export --course demo-class
      - run: python run.py test tests/course_lib/checks tests/course_lib/student notebooks
