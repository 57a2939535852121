site_name: spacetime
site_dir: build/site
use_directory_urls: false  # so that the site opens from a folder
strict: true
exclude_docs: docstrings.py
theme:
  name: material
  font: false
  features: [navigation.sections, navigation.footer, content.code.copy]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            show_root_heading: true
            show_source: false
            show_bases: false
            show_symbol_type_toc: true
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
            filters: public
            extensions: [docs/docstrings.py]
markdown_extensions:
  - toc: {toc_depth: 3}
  - pymdownx.highlight
  - pymdownx.superfences
validation:
  nav: {not_found: info}  # the gallery is written afterwards
  links: {anchors: warn}
nav:
  - index.md
  - tutorial.md
  - Gallery: gallery/index.html
  - How to:
      - how-to/functions.md
      - how-to/files.md
      - how-to/languages.md
      - how-to/lattices.md
      - how-to/proving.md
      - how-to/own-model.md
      - how-to/comparing.md
      - how-to/sharing.md
      - how-to/extending.md
  - Explanation:
      - explanation/concepts.md
      - explanation/search.md
      - explanation/proofs.md
      - explanation/paper.md
      - explanation/architecture.md
  - Reference:
      - reference/commands.md
      - reference/notation.md
      - reference/api.md
      - reference/results.md
      - reference/benchmarks.md
