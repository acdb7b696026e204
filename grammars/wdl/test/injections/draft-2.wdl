task greet {
  command <<< echo ${name} ~{user} >>>
#             ^^^^ injection.content
#                    ^^^^ !injection.content
#                            ^^^^ injection.content
}
