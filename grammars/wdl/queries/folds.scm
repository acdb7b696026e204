[
  (struct_definition)
  (task_definition)
  (workflow_definition)
  (input_section)
  (output_section)
  (command_section)
  (runtime_section)
  (meta_section)
  (parameter_meta_section)
  (call_statement)
  (scatter_statement)
  (conditional_statement)
] @fold
