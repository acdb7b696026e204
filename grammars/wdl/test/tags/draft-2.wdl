task count { command {} }
#    ^^^^^ definition.task

workflow main {
#        ^^^^ definition.workflow
  while (true) { call count }
#                     ^^^^^ reference.call
}
