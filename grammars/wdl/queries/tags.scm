((comment)* @doc
  .
  (task_definition name: (identifier) @name) @definition.task
  (#strip! @doc "^#+\\s*")
  (#select-adjacent! @doc @definition.task))

((comment)* @doc
  .
  (workflow_definition name: (identifier) @name) @definition.workflow
  (#strip! @doc "^#+\\s*")
  (#select-adjacent! @doc @definition.workflow))

((comment)* @doc
  .
  (struct_definition name: (type_identifier) @name) @definition.struct
  (#strip! @doc "^#+\\s*")
  (#select-adjacent! @doc @definition.struct))

(import namespace: (identifier) @name) @definition.module
(import_alias alias: (type_identifier) @name) @definition.struct

(call_statement target: [(identifier) @name (qualified_name name: (identifier) @name)]) @reference.call
((type_identifier) @name @reference.struct
  (#not-eq? @name "Directory"))
