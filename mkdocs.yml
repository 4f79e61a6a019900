# `make docs` builds this into site/, which loads nothing from other hosts and can be opened from disk.
site_name: phonia
site_description: Detect voice and respiratory disorders from audio, EGG and medical records
copyright: A research tool, not a medical device.

theme:
  name: material
  font: false
  icon: {logo: material/waveform}
  features: [content.code.copy, navigation.footer, navigation.indexes]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default, primary: blue grey}
    - {media: "(prefers-color-scheme: dark)", scheme: slate, primary: blue grey}
extra_css: [assets/manual.css]
extra:
  polyfills: [assets/iframe-worker.js]

hooks: [docs/hooks/repository_files.py, docs/hooks/reference.py]
exclude_docs: /hooks/

plugins:
  - search
  - offline
  - mkdocstrings:
      handlers:
        python:
          paths: [core, plugins]
          options:
            filters: ["!^_", "^__(call|enter|getitem)__$", "!^model_config$"]
            merge_init_into_class: true
            members_order: source
            docstring_section_style: list
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true
            line_length: 80

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 2
      # GitHub's anchors, so that one link serves the site and the repository.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - Your own data in ten minutes: quickstart.md
  - Concepts: concepts.md
  - Recipes:
      - recipes/index.md
      - Results: results.md
      - voice: recipes/voice.md
      - voice-measures: recipes/voice-measures.md
      - lungs and lung-events: recipes/lungs.md
      - femh-cnn: recipes/femh-cnn.md
      - femh-fcn: recipes/femh-fcn.md
      - svd-egg: recipes/svd-egg.md
      - coswara-attention: recipes/coswara-attention.md
      - sprsound-fcn: recipes/sprsound-fcn.md
      - lmd-transfer: recipes/lmd-transfer.md
  - Corpora and your data:
      - corpora.md
      - tables.md
      - recordings.md
      - records.md
      - arrays.md
      - check.md
      - synthetic.md
  - Measures:
      - measuring.md
      - measures.md
      - egg.md
  - Building a model:
      - specs.md
      - features.md
      - augmenters.md
      - encoders.md
      - pretrained.md
      - fusion.md
      - fitted-heads.md
      - severity.md
      - events.md
      - stages.md
      - few-subjects.md
  - Running experiments:
      - runs.md
      - sweeps.md
      - compare.md
      - clusters.md
      - cache.md
  - Reading the report:
      - report.md
      - scores.md
      - confounders.md
      - calibration.md
      - explanations.md
  - Writing a plugin:
      - Tutorial: tutorial.md
      - plugins.md
  - Deployment:
      - serving.md
      - export.md
      - cautions.md
  - Performance: performance.md
  - Architecture: architecture.md
  - Reference:  # docs/hooks/reference.py adds the rest
      - reference/index.md
