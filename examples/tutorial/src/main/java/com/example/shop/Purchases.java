package com.example.shop;

import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;

interface Purchases extends JpaRepository<Purchase, String> {
    @Modifying
    @Query("update Purchase set state = :state where id = :id and state = 'unpaid'")
    int settle(String id, String state);
}
