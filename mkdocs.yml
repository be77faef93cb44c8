site_name: AP Explorer
site_description: Average precision of classifiers, detectors and searches.
use_directory_urls: false  # so that the pages also open from a disk
strict: true

theme:
  name: readthedocs
  highlightjs: false  # it would be fetched from another host
  navigation_depth: 3
extra_css: [site.css]

nav:
  - Home: index.md
  - Getting started: getting-started.md
  - Walk-throughs:
      - A classifier: walkthrough-scores.md
      - A detector: walkthrough-detection.md
      - A search: walkthrough-search.md
  - Files:
      - input-files.md
      - detection-files.md
      - doubts.md
  - Methods:
      - conventions.md
      - deciding.md
      - detection.md
      - shipping.md
      - shapes.md
      - search.md
  - Code and pipelines:
      - python-and-command.md
      - python-reference.md
      - command-reference.md
      - json.md
  - The project:
      - sharing-and-hosting.md
      - performance.md
      - changelog.md
      - contributing.md
      - architecture.md
      - samples.md
      - Licence: licence.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

hooks: [scripts/site_hooks.py]

markdown_extensions:
  - tables
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            inherited_members: true
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
