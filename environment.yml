# What pip cannot supply: R, the servers, spaCy's models and a small CPU build of torch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - r-base=4.5
  - r-mgcv
  - r-lme4 # with r-ordinal, the data and the reference fits that both engines are tested against
  - r-ordinal
  - rpy2
  - libopenblas # without it, rpy2 falls back to its slower ABI mode
  - postgresql
  - redis-server
  - numpy
  - scipy
  - pandas
  - spacy=3.8
  - spacy-model-en_core_web_sm
  - spacy-model-de_core_news_sm
  - pytorch-cpu
