[(comment) (multiline_comment)] @comment
(import_declaration) @import
