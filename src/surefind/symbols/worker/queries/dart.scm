[(comment) (documentation_comment)] @comment
(import_or_export) @import
