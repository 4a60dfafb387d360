(comment) @comment
((call !receiver method: (identifier) @_word) @import (#any-of? @_word "require" "require_relative"))
