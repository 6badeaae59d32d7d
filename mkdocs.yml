site_name: Explainee
site_dir: build/site
strict: true
use_directory_urls: false
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  # Its fonts would come from a third party.
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]
markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.superfences

nav:
  - index.md
  - tutorial.md
  - How to:
      - python.md
      - design.md
      - procedures.md
      - word-rating.md
      - power.md
      - preregistration.md
      - going-public.md
      - recruiting.md
      - paying.md
      - report.md
      - publishing.md
      - any-outcome.md
      - saliencies.md
      - correcting-heatmaps.md
      - justifications.md
      - hosting.md
  - Reference:
      - reference/templates.md
      - items-file.md
      - tables.md
      - study-file.md
      - result-files.md
      - reference/measures.md
      - reference/python.md
      - reference/commands.md
      - reference/api.md
      - limits.md
      - glossary.md
  - Methods:
      - statistics.md
      - perception.md
      - justification-method.md
      - validation.md
      - architecture.md
