%YAML 1.2
---
grove: &first
  name: "Lärche\n"
  heights: [1, 2.5, {low: null}]
  # Columns decide the nesting.
  trees:
    - kind: oak
      notes: |
        two
          lines
    - - !old 'ash'
      - *first
? long key
: plain text
  that goes on
...
