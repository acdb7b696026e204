version 1.1

task greet {
  command <<< echo ~{name} done >>>
#             ^^^^ injection.content
#                    ^^^^ !injection.content
#                          ^^^^ injection.content
}
