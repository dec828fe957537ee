-- This fails for a file that came later than the model looks back. --full-refresh takes it in.
select *
from (select count(*) as logged from {{ ref('ride_log') }}) as model,
     (select count(*) as arrived from {{ source('lake', 'rides') }}) as source
where logged <> arrived
