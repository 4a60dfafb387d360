[(comment) (block_comment)] @comment
[(import_declaration) (export_declaration)] @import
