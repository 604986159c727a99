site_name: kgharvest
site_description: Get knowledge graphs out of language models, and measure how good they are.
theme:
  name: material
  font: false
nav:
  - Getting started: index.md
  - Harvest: harvest.md
  - Extract: extract.md
  - Fine-tune: finetune.md
  - Evaluate: evaluate.md
  - Export and view: export.md
  - Run on several machines: ray.md
  - Examples: examples.md
  - Write a plugin: plugins.md
  - Files and limits: files.md
  - Speed and quality: performance.md
  - Differences from the papers: papers.md
  - API: api.md
  - Architecture: architecture.md
markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.snippets:
      check_paths: true
      dedent_subsections: true
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., plugins]
          options:
            show_root_heading: true
            show_source: false
            heading_level: 3
