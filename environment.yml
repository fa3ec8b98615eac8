name: regression-workbook
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - filelock>=3.16
  - ipywidgets>=8.1
  - jupyterlab>=4.3
  - jupytext>=1.16
  - matplotlib-base>=3.10
  - nbgrader>=0.9.5,<0.10
  - nbval>=0.11
  - numpy>=2.0
  - pandas>=2.2
  - psutil>=6
  - pytest>=8
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn-base>=0.13
  - statsmodels>=0.14.4
  - threadpoolctl>=3.5
  - tqdm>=4.66
  - pip
  - pip:
      - -e .
