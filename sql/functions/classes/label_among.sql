-- Replaceable: takes a list of texts, and gives them with their accents composed.
CREATE OR REPLACE MACRO sqlroc_all_composed(texts) AS
list_transform(CAST(texts AS VARCHAR[]), lambda sqlroc_text: sqlroc_composed(sqlroc_text));

-- Whether a label is among `positives`. One that is not among `negatives` either is an error, so that it cannot pass
-- as negative. Both are lists of text in lower case; labels are compared without outer spaces, and 1.0 as 1.
CREATE OR REPLACE MACRO label_among(label, positives, negatives) AS
CASE
    WHEN label IS NULL THEN NULL
    WHEN list_contains(sqlroc_all_composed(positives), sqlroc_label_text(label)) THEN true
    ELSE NOT sqlroc_expect(
        list_contains(sqlroc_all_composed(negatives), sqlroc_label_text(label)), 'label', label,
        'one of ' || sqlroc_commas(positives) || coalesce(', ' || sqlroc_commas(negatives), '')
        || '. If it counts as negative, list it in negative= (--negative on the command line).')
END;
