(comment) @comment
[(namespace_use_declaration) (require_expression) (require_once_expression)] @import
