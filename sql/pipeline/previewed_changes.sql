-- One row for each of `all_changes`, but for the stated facts that are only gone until a model has been asked.
select all_changes.*
from all_changes
anti join unread_subjects
    on
        all_changes.tenant = unread_subjects.tenant
        and all_changes.subject = unread_subjects.subject
        and all_changes.change = 'DELETE'
        and all_changes.basis = 'stated'
