# Users of conda, hubs and Colab get no pins, so a new release of a library must be noticed here first.
name: Newest libraries
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.x"
      - name: Let bubblewrap make namespaces, which Ubuntu's AppArmor forbids
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq bubblewrap podman runc
      - name: Install without constraints.txt
        run: python -m pip install --upgrade --upgrade-strategy eager -e ".[test]"
      - run: python -m pip freeze
      - name: Run the tests, but for the one that compares versions with the pins
        run: >-
          python -m pytest -n auto --dist loadfile --thorough --secrets 6
          --ignore tests/course_lib/student/test_constraints.py
