# From this folder: conda env create -f environment.yml && conda activate multibirth
name: multibirth
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r requirements.lock
      - -e .
