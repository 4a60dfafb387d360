(comment) @comment
(expression_statement . (string) .) @doc
[(import_statement) (import_from_statement) (future_import_statement)] @import
([(assignment left: (identifier) @_name) (augmented_assignment left: (identifier) @_name)] @import
  (#eq? @_name "__all__"))
