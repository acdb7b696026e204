; A command is Bash. Its pieces are parsed as one text, so that a quotation or a loop can go on
; across a placeholder.
((command_text) @injection.content
  (#set! injection.language "bash")
  (#set! injection.combined))
