-- The days and the ways of paying must come to the same total.
select *
from (select sum(fares) as total from {{ ref('daily_fares') }}) as by_day,
     (select sum(fares) as total_paid from {{ ref('payment_fares') }}) as by_payment
where total is distinct from total_paid
