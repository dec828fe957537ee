\! mkdir sales
COPY (VALUES ('day;shop;amount'), ('31.01.2025;007;1.234,50'), ('01.02.2025;012;99,90')) TO '/data/sales/january.csv';
