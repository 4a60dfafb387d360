(comment) @comment
((call target: (identifier) @_word) @import (#any-of? @_word "alias" "import" "require"))
((unary_operator operand: (call target: (identifier) @_word)) @doc
  (#any-of? @_word "doc" "moduledoc" "typedoc"))
