-- What `make demo` shows of the example project's results.
.print
.print gold.product_ranking
FROM gold.product_ranking ORDER BY place LIMIT 5;
.print
.print gold.customer_value
FROM gold.customer_value ORDER BY revenue DESC, customer_id LIMIT 5;
.print
.print gold.daily_revenue
FROM gold.daily_revenue ORDER BY order_date DESC LIMIT 5;
