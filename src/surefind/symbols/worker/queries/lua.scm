(comment) @comment
((assignment_statement (expression_list . (function_call name: (identifier) @_word))) @import
  (#eq? @_word "require"))
