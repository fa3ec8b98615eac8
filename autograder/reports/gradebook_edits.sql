-- What the workbook adds to nbgrader's gradebook.
BEGIN;
-- How far each notebook's views follow the record, and its column of the term's scores.
CREATE TABLE workbook_views (notebook TEXT PRIMARY KEY, last_fact TEXT, term TEXT);
-- Which answers a submitted notebook's rows are about.
CREATE TABLE workbook_answers (id TEXT PRIMARY KEY, notebook TEXT, student TEXT, answers TEXT);
CREATE INDEX workbook_answers_by_student ON workbook_answers (student);
-- What nbgrader has changed, until the record has it.
CREATE TABLE workbook_edits (id, notebook, student, answers, cell, field, value, awaits);
CREATE VIEW workbook_edited (work, cell, field, value, awaits) AS SELECT 0, 0, 0, 0, 0 WHERE 0;
CREATE TRIGGER workbook_edit INSTEAD OF INSERT ON workbook_edited BEGIN
    INSERT INTO workbook_edits
    SELECT hex(randomblob(12)), notebook, student, answers,
        (SELECT name FROM base_cell WHERE id = NEW.cell), NEW.field, NEW.value, NEW.awaits
    FROM workbook_answers WHERE id = NEW.work;
END;
CREATE TRIGGER workbook_grade AFTER UPDATE ON grade BEGIN
    INSERT INTO workbook_edited
    SELECT NEW.notebook_id, NEW.cell_id, 'score', NEW.manual_score, NEW.needs_manual_grade
    WHERE NEW.manual_score IS NOT OLD.manual_score
        OR NEW.needs_manual_grade IS NOT OLD.needs_manual_grade;
    INSERT INTO workbook_edited SELECT NEW.notebook_id, NEW.cell_id, 'extra', NEW.extra_credit, 0
    WHERE NEW.extra_credit IS NOT OLD.extra_credit;
    DELETE FROM workbook_views WHERE NEW.auto_score IS NOT OLD.auto_score;
END;
CREATE TRIGGER workbook_comment AFTER UPDATE ON comment BEGIN
    INSERT INTO workbook_edited SELECT NEW.notebook_id, NEW.cell_id, 'comment', NEW.manual_comment, 0
    WHERE NEW.manual_comment IS NOT OLD.manual_comment;
END;
COMMIT;
