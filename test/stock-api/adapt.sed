# What is changed in Tree-sitter's tests, besides leaving out those that cannot run.

# Crates whose place is taken by a module.
s/^use tree_sitter_generate::/use crate::fixtures::/
s/^use tree_sitter_tags::/use crate::tags::/

# The C APIs for highlights and tags, which only tests that cannot run use.
s/, c_lib as c\};/};/
s/HtmlRenderer, c,$/HtmlRenderer,/

# The crate of this macro is not published, so `run` repeats those tests itself.
/^use tree_sitter_proc_macro::/d
/^#\[retry\(/d

# Treewright's `Error` has other variants besides `Cancelled`.
s/Err\(Error::InvalidLanguage\(_\) \| Error::Unknown\)/Err(_)/
