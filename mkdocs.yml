site_name: lagwise
site_description: Fast, exact Box-Jenkins time-series analysis and forecasting
site_dir: build/site
strict: true
use_directory_urls: false
hooks: [docs/generated_pages.py]
exclude_docs: |
  *.py
  __pycache__/

validation:
  anchors: warn
  unrecognized_links: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, search.highlight]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: numpy
            # Types stand in the signatures, and a plain parameter needs no entry.
            docstring_options: { warnings: false }
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - guides/identification.md
      - guides/daily-sales.md
      - guides/load.md
      - guides/stock.md
      - guides/hierarchy.md
      - guides/transfer-function.md
  - Topics:
      - forecasting.md
      - drivers.md
      - transfer.md
      - explore.md
      - dates.md
      - panels.md
      - planning.md
      - files.md
      - command-line.md
      - frameworks.md
  - Reference:
      - Overview: reference.md
      - API: api.md
      - methods.md
      - migrating.md
      - benchmarks.md
      - architecture.md
